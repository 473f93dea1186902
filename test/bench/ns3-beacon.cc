// The beacon workload on ns-3's lr-wpan.  Usage: ns3-beacon NODES COLUMNS SECONDS

#include <ns3/core-module.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/propagation-module.h>
#include <ns3/spectrum-module.h>

#include <cstdio>
#include <cstdlib>

using namespace ns3;

static const uint32_t PAYLOAD_BYTES = 28;
static unsigned long framesSent = 0;
static unsigned long framesReceived = 0;

static void OnSent(Ptr<const Packet>) { framesSent++; }

static void OnReceived(McpsDataIndicationParams, Ptr<Packet>) { framesReceived++; }

static void Broadcast(Ptr<LrWpanMac> mac) {
  McpsDataRequestParams request;
  request.m_srcAddrMode = SHORT_ADDR;
  request.m_dstAddrMode = SHORT_ADDR;
  request.m_dstAddr = Mac16Address("ff:ff");
  request.m_txOptions = TX_OPTION_NONE;
  mac->McpsDataRequest(request, Create<Packet>(PAYLOAD_BYTES));
  Simulator::Schedule(Seconds(1), &Broadcast, mac);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  const int nodeCount = std::atoi(argv[1]);
  const int columns = std::atoi(argv[2]);

  auto loss = CreateObject<LogDistancePropagationLossModel>();
  loss->SetPathLossExponent(4);
  loss->SetReference(1, 70);
  auto channel = CreateObject<SingleModelSpectrumChannel>();
  channel->AddPropagationLossModel(loss);
  channel->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());
  channel->SetAttribute("MaxLossDb", DoubleValue(84.5));

  auto phase = CreateObject<UniformRandomVariable>();
  for (int index = 0; index < nodeCount; index++) {
    auto device = CreateObject<LrWpanNetDevice>();
    device->SetAddress(Mac16Address::Allocate());
    device->SetChannel(channel);
    CreateObject<Node>()->AddDevice(device);
    auto place = CreateObject<ConstantPositionMobilityModel>();
    place->SetPosition(Vector(index % columns, index / columns, 0));
    device->GetPhy()->SetMobility(place);
    device->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&OnSent));
    device->GetMac()->SetMcpsDataIndicationCallback(MakeCallback(&OnReceived));
    Simulator::Schedule(Seconds(phase->GetValue()), &Broadcast, device->GetMac());
  }
  Simulator::Stop(Seconds(std::atof(argv[3])));
  Simulator::Run();
  std::printf("{\"frames_sent\": %lu, \"frames_received\": %lu}\n", framesSent, framesReceived);
  // Tearing the network down is no part of the workload.
  std::fflush(stdout);
  std::_Exit(0);
}
