// The saturate app on ns-3's lr-wpan: senders that all hear each other and the sink, at one signal-to-noise ratio.
// Usage: ns3-saturate SENDERS SNR_DB SECONDS

#include <ns3/core-module.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/propagation-module.h>
#include <ns3/spectrum-module.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

using namespace ns3;

static const uint32_t PAYLOAD_BYTES = 28;
static const uint8_t CHANNEL = 11;
static unsigned long sent = 0, received = 0, acked = 0;
static Mac16Address sink;

static void SendToSink(Ptr<LrWpanMac> mac) {
  McpsDataRequestParams request;
  request.m_srcAddrMode = SHORT_ADDR;
  request.m_dstAddrMode = SHORT_ADDR;
  request.m_dstAddr = sink;
  request.m_txOptions = TX_OPTION_ACK;
  mac->McpsDataRequest(request, Create<Packet>(PAYLOAD_BYTES));
}

static void OnConfirm(Ptr<LrWpanMac> mac, McpsDataConfirmParams confirm) {
  if (confirm.m_status == IEEE_802_15_4_SUCCESS) acked++;
  Simulator::ScheduleNow(&SendToSink, mac);
}

static void OnSent(Ptr<const Packet>) { sent++; }

static void OnReceived(McpsDataIndicationParams, Ptr<Packet>) { received++; }

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  LrWpanSpectrumValueHelper spectra;
  const double sentW = spectra.TotalAvgPower(spectra.CreateTxPowerSpectralDensity(0, CHANNEL), CHANNEL);
  const double noiseW = spectra.TotalAvgPower(spectra.CreateNoisePowerSpectralDensity(CHANNEL), CHANNEL);
  auto loss = CreateObject<MatrixPropagationLossModel>();
  loss->SetDefaultLoss(10 * std::log10(sentW / noiseW) - std::atof(argv[2]));
  auto channel = CreateObject<SingleModelSpectrumChannel>();
  channel->AddPropagationLossModel(loss);

  for (int index = 0; index <= std::atoi(argv[1]); index++) {
    auto device = CreateObject<LrWpanNetDevice>();
    device->SetAddress(Mac16Address::Allocate());
    device->SetChannel(channel);
    CreateObject<Node>()->AddDevice(device);
    device->GetPhy()->SetMobility(CreateObject<ConstantPositionMobilityModel>());
    auto mac = device->GetMac();
    mac->SetMacMaxFrameRetries(0);
    if (index == 0) {
      sink = mac->GetShortAddress();
      mac->SetMcpsDataIndicationCallback(MakeCallback(&OnReceived));
      continue;
    }
    device->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&OnSent));
    mac->SetMcpsDataConfirmCallback(MakeBoundCallback(&OnConfirm, mac));
    // Real motes share no clock, so their back-off periods do not line up.
    Simulator::Schedule(NanoSeconds(1000000 + index * 123457), &SendToSink, mac);
  }
  Simulator::Stop(Seconds(std::atof(argv[3])));
  Simulator::Run();
  std::printf("{\"sent\": %lu, \"received\": %lu, \"acked\": %lu}\n", sent, received, acked);
  std::fflush(stdout);
  std::_Exit(0);
}
